"""Follow downloaded and decoded text through shell, PowerShell, Python and JavaScript, to where it is run."""
