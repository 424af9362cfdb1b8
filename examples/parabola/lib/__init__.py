"""This project's own mathematics. Its name does not clash with `lecture_audit.lib`."""
