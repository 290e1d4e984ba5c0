"""What a remote caller may do: tokens, and the checks that keep it inside its grant."""
