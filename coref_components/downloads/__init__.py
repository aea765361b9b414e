"""Public corpora: where they are, and how to fetch them."""
