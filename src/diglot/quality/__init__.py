"""Translation quality scores with error bars."""
