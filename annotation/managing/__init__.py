"""Running a campaign. Each operation is one form, which its page and the REST API both use."""
