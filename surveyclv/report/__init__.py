"""Results as people read them: tables, charts, text and the Excel workbook."""
