"""From the costs of elements to the cost of a programme."""
