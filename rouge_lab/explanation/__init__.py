"""Why a pair got its scores: the matches, where they stand, and the arithmetic."""
