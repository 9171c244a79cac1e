"""Reading and writing the files that deliveries travel in. Nothing here touches the log or a secret."""
