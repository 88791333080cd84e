"""A study: its settings, the site's data on one period, and its tariffs."""
