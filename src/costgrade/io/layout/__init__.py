"""From cells to a table: its header and its rows, without titles, notes or totals."""
