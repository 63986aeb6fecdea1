"""Results as sentences and tables, shared by the terminal, pages and workbooks."""
