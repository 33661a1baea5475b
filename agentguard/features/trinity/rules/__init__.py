"""Trinity's catalog of static checks."""
