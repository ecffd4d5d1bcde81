"""From what the user gives to audited specimens, a matrix or trees."""
