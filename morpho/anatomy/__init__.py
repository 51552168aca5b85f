"""What a developed robot is made of, as engines, views and exports take it."""
