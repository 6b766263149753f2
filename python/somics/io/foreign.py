"""Formats that are not read, known by their first bytes so that a message can name them."""

import re

from somics.errors import InputError

_COUNT = "count the reads first, as with featureCounts or Salmon"
_EXPORT = "export a table from it"
_FROM_R = "in R, save the table with write.csv"
_UNPACK = "unpack it first"

# What it is, how it starts once decompressed, and the way on.
_SIGNATURES = [
    ("FASTQ", rb"@.*\n([A-Za-z.]+\r?\n\+|[ACGTUN]{100})", _COUNT),
    ("BAM", rb"BAM\x01", _COUNT),
    ("CRAM", rb"CRAM[\x01-\x04]", _COUNT),
    ("SAM", rb"@(HD|SQ|RG|PG)\t[A-Z]{2}:|\S+\t\d+\t\S+\t\d+\t\d+\t(\d+[MIDNSHP=X])+\t", _COUNT),
    ("VCF", rb"##fileformat=VCF", "export the genotypes as numbers, as with plink --recode A"),
    ("BCF", rb"BCF[\x02\x04]", "export the genotypes as numbers, as with plink --recode A"),
    ("GFF or GTF", rb"##gff-version|(#.*\n)*(\S+\t){3}\d+\t\d+\t\S+\t[-+.]\t\S\tgene_id ", _COUNT),
    ("GenBank", rb"LOCUS {2,}\S+ +\d+ (bp|aa)", "save the sequences as FASTA"),
    ("R's RDS", rb"[XB]\n\0\0\0[\x02\x03]|A\n[23]\n\d{6}\n", _FROM_R),
    ("R's RData", rb"RD[XAB][23]\n", _FROM_R),
    ("mzML or mzXML", rb"(?s)\s*<.*<(indexedmzML|mzML|mzXML)\b", "quantify the spectra first"),
    ("MGF", rb"(.*\n){0,20}BEGIN IONS", "quantify the spectra first"),
    ("SDF or MOL", rb"(.*\n){3}[ \d]{6,}V[23]000", "compute descriptors first, as with RDKit"),
    ("Affymetrix CEL", rb"\[CEL\]|@\0\0\0\x04\0\0\0|;\x01\0\0\0", "summarise the probes first"),
    ("BIOM", rb'(?s)\s*\{.*"Biological Observation Matrix', "use biom convert --to-tsv"),
    ("HTML or XML", rb"(?i)\s*<(!doctype|html|\?xml)", "a download may have failed"),
    ("MATLAB", rb"MATLAB \d\.\d MAT-file", _EXPORT),
    ("HDF5", rb"\x89HDF\r\n", "if it is AnnData or 10x's, decompress it and name it .h5ad or .h5"),
    ("Feather", rb"ARROW1\0|FEA1\0", "save it as Parquet"),
    ("SQLite", rb"SQLite format 3\0", _EXPORT),
    ("Python's pickle", rb"\x80[\x02-\x05]", "save the table as Parquet"),
    ("PDF", rb"%PDF-", _EXPORT),
    ("PNG, JPEG or TIFF", rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*", "measure the images first"),
    ("zip", rb"PK\x03\x04", f"{_UNPACK}, or if it is a workbook, name it .xlsx"),
    ("tar", rb"(?s).{257}ustar(\0|  \0)", _UNPACK),
    ("7z or RAR", rb"7z\xbc\xaf|Rar!\x1a", _UNPACK),
    ("Git LFS pointer", rb"version https://git-lfs", "fetch the data with git lfs pull"),
]


def refuse_foreign(head: bytes) -> None:
    """Raise an InputError if a file that starts so is in a format that is not read."""
    for name, signature, advice in _SIGNATURES:
        if re.match(signature, head):
            raise not_read(name, advice)


def not_read(name: str, advice: str) -> InputError:
    return InputError(f"its format is {name}, which somics does not read; {advice}")
