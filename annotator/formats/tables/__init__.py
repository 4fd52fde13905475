"""CSV and XLSX."""
