"""A client for each database that the doctor can sign in to. They read the catalog, and never a row."""
