"""Load-profile clustering: the patterns of days, weeks and years, and schedules made of them."""
