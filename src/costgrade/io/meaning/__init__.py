"""From a table to what it describes: programmes, a price index, a scheme, subjects or a panel."""
