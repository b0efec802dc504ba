"""The evaluations that the BillSum and DebateSum papers define."""
