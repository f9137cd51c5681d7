"""Tables of periods, subscriptions and cohorts' survivors, read by a mapping."""
