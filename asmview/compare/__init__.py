"""Two analyses to pairs, cost differences, findings and aligned assembly."""
