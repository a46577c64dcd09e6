"""What visitors complain about at each place, and whether it is getting better."""

from tourism_nlp.report.builder import build_report
from tourism_nlp.report.result import Report

__all__ = ["Report", "build_report"]
