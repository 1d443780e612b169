"""What a site says about a person that no approved fact supports."""
