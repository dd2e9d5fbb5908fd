"""The pages where a person sees, corrects and erases what is saved."""
