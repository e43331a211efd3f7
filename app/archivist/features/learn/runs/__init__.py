"""What the shell commands in past chats teach: lessons, and evidence on the entries that name a command."""
