"""What every writer shares: the files of one save, and the account of what it would lose."""
