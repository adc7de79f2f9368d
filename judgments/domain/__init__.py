"""Operations that own their transactions and know nothing of HTTP."""
