"""What has changed between two models, whatever their inner names and order."""
