"""Results to text, Markdown, HTML, JSON and exports. No decisions, only presentation."""
