"""Where the spend went: scan the transcripts, keep an index, add it up."""
