"""How courses relate: firm requirements, advisory links, and the knowledge graph."""
