"""What runs inside the browser: it makes pygame's waits into the page's, then runs the game."""
