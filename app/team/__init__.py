"""Running a team: enrolment, grants, and what teammates see."""
