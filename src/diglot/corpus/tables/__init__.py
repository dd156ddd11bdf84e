"""What CSV, TSV, workbooks and JSON Lines share: rows, headings and columns."""
