"""What is known of each language: its names, its engines, and the words that must stay."""
