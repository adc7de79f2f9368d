"""Services that send participants, and pay them."""
