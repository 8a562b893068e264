"""A game or a map as a static site: the bundler, the page, and what runs in the browser."""
