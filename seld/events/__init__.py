"""The event table, and the CSV forms it is read from and written to."""
