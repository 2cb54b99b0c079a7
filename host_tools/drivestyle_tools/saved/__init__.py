"""What boards and Raspberry Pis have saved, in each format that a release has written."""
