"""Read spreadsheets, delimited text and data frames."""
