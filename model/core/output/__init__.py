"""What commands show: errors, tables and pages."""
