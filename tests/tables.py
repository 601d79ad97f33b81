"""Small files for the tests of reading."""

import csv
import io

import openpyxl
import pandas as pd


def values(column):
    return [None if pd.isna(value) else value for value in column]


def one_column(cells, name="x", other="y"):
    text = io.StringIO()
    csv.writer(text).writerows([(name, other), *((cell, 1) for cell in cells)])
    return text.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
