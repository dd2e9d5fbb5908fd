"""A tenant's knowledge, people's actions, and their projection into Neo4j."""
