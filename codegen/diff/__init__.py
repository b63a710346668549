"""Says what an edit of a schema does to stored documents and to readers that lack the edit."""
