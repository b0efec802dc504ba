"""Arrays to numbers: intervals, tests, correlation and cut points. Internal, and free of pandas."""
