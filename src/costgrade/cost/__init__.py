"""What a programme costs: datasets, models, the methods that fit them, and their validation."""
