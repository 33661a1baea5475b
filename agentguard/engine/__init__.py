"""Projects, the catalog of rules, their selection and suppression. Only `runner` decides a status."""
