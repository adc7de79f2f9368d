"""The pages for recruiting on platforms, and for paying."""
