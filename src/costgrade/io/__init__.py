"""Reading and writing files. A table passes through `formats`, `layout` and `meaning`, in that order."""
