"""What may be wrong with annotated data. `report` gathers what the other modules find."""
