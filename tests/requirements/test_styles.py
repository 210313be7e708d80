"""Synthetic cells in the styles of many universities. Each course that the expected logic names is in the catalogue."""

# ruff: noqa: E501
import re

import pytest

from coursewise.requirements import read_prerequisites

# Each line is a cell and its logic. "*" marks a course that may be concurrent, and "¶" a new line.
BORROWED_SUBJECTS = """
SA 101 or 150 or 201W => SA 101 | SA 150 | SA 201W
ECON 2 or 100B; and MATH 10C or 20C => (ECON 2 | ECON 100B) & (MATH 10C | MATH 20C)
ECON 1 and 3. => ECON 1 & ECON 3
ECON 1 or 2 years of economics => ECON 1
GGR(101H1, 102H1)/100Y1 => (GGR101H1 & GGR102H1) | GGR100Y1
EDS (20S or 30) => EDS 20S | EDS 30
GEOG 201 with at least 70% or 202 => GEOG 201 | GEOG 202
CMPT 225 (3) and MATH 151 (3) => CMPT 225 & MATH 151
MATH 151 or (150 and 152) => MATH 151 | (MATH 150 & MATH 152)
BISC 101 and one of 102, 113 => BISC 101 & (BISC 102 | BISC 113)
PSYC 201 and 60 units => PSYC 201
PSYC 201 and 2.67 CGPA => PSYC 201
HIST 101 or 120 hours of archival work => HIST 101
CA (or FPA) 160 => CA 160 | FPA 160
CA (or FPA) 160 and 161 => (CA 160 | FPA 160) & (CA 161 | FPA 161)
BISC/MBB 222 and CHEM 281 => (BISC 222 | MBB 222) & CHEM 281
THDE or TDDE 101 => THDE 101 | TDDE 101
Physics 1A or 2A => PHYS 1A | PHYS 2A
PSYCs 2101, 2081 => PSYC2101 & PSYC2081
COMP SCI 300 or 367, and E C E 252 => (COMP SCI 300 | COMP SCI 367) & E C E 252
COMS W3134 or W3137 => COMS W3134 | COMS W3137
CSCI-UA 101 and 102 => CSCI-UA 101 & CSCI-UA 102
COMPSCI 1MD3 or 1XC3; MATH 1B03 => (COMPSCI 1MD3 | COMPSCI 1XC3) & MATH 1B03
MGMT1001or COMM1100 => MGMT1001 | COMM1100
CS 240/240E, 241/241E => (CS 240 | CS 240E) & (CS 241 | CS 241E)
"""
SEQUENCES = """
MUS 137A-B-C => MUS 137A & MUS 137B & MUS 137C
PHYS 2A–C => PHYS 2A & PHYS 2B & PHYS 2C
MATH 20A-B-C or 31BH => MATH 20A & MATH 20B & (MATH 20C | MATH 31BH)
MATH 1A-1B or 10A-10B => (MATH 1A & MATH 1B) | (MATH 10A & MATH 10B)
CHEM 102-104 => CHEM 102 & CHEM 103 & CHEM 104
MATH 20A/B => MATH 20A | MATH 20B
MUS 2A, B, and C => MUS 2A & MUS 2B & MUS 2C
MATH 20A, B or better => MATH 20A
at least one from COMM 100A-B-C => COMM 100A | COMM 100B | COMM 100C
3 credits from POLI 301–306 => POLI 301 | POLI 302 | POLI 303 | POLI 304 | POLI 305 | POLI 306
"""
OPTIONS = """
Either (a) BIO 101 or (b) all of BIO 102, BIO 103 => BIO 101 | (BIO 102 & BIO 103)
BIO 100 and either (a) BIO 101 and one of BIO 102, BIO 103; or (b) BIO 104. => BIO 100 & ((BIO 101 & (BIO 102 | BIO 103)) | BIO 104)
Either a) BIO 101 or b) BIO 102 and BIO 103; and BIO 104 => (BIO 101 | (BIO 102 & BIO 103)) & BIO 104
(i) BIO 101 or BIO 102, and (ii) BIO 103 or BIO 104 => (BIO 101 | BIO 102) & (BIO 103 | BIO 104)
(1) BIO 101, BIO 102; or (2) BIO 103 => (BIO 101 & BIO 102) | BIO 103
one of (a) BIO 101 or 102; (b) BIO 103 and 104 => BIO 101 | BIO 102 | (BIO 103 & BIO 104)
Option 1¶BIO10001¶BIO10002¶Option 2¶BIO10003 => (BIO10001 & BIO10002) | BIO10003
One of the following 200-level courses: BIO 201, BIO 202, BIO 203 => BIO 201 | BIO 202 | BIO 203
One of the following courses, or an equivalent: BIO 201, BIO 202 => BIO 201 | BIO 202
Any two lower division biology courses from BIO 201, 202, 203 => 2 of BIO 201, BIO 202, BIO 203
At least one course in statistics from: STAT 201, STAT 203 => STAT 201 | STAT 203
45 units, including one of SA 101, 150, 201W => SA 101 | SA 150 | SA 201W
One of: BIO 101 and BIO 102; BIO 103; or BIO 104 => (BIO 101 & BIO 102) | BIO 103 | BIO 104
One of¶COMP10001¶COMP10002¶AND¶One of¶MAST10005¶MAST10006 => (COMP10001 | COMP10002) & (MAST10005 | MAST10006)
All of¶COMP10001¶COMP10002¶OR¶Admission into the Master of Engineering => COMP10001 & COMP10002
One of CMPUT 175 or 275, and one of MATH 100, 114, or 117 => (CMPUT 175 | CMPUT 275) & (MATH 100 | MATH 114 | MATH 117)
One of BIO 101, BIO 102 and CHEM 101 => (BIO 101 | BIO 102) & CHEM 101
One of BIO 101 and 102 => BIO 101 | BIO 102
One of (BIO 101, BIO 102) and BIO 103 => (BIO 101 | BIO 102) & BIO 103
6 credit points from (MATH1002 or MATH1902) and COMP2017 => (MATH1002 | MATH1902) & COMP2017
1.0 credit from the following: ENG140Y1, ENG150Y1 => ENG140Y1 | ENG150Y1
Either CMPT 125 or both CMPT 130 and 135, and MACM 101 => (CMPT 125 | (CMPT 130 & CMPT 135)) & MACM 101
BIO 101, and either BIO 102 or 103 => BIO 101 & (BIO 102 | BIO 103)
BIO 101, either BIO 102 or 103, and BIO 104 => BIO 101 & (BIO 102 | BIO 103) & BIO 104
"""
SLASHES = """
CSC148H1/ CSC150H1, CSC165H1/ CSC240H1 => (CSC148H1 | CSC150H1) & (CSC165H1 | CSC240H1)
(MAT135H1, MAT136H1)/ MAT137Y1/ MAT157Y1; STA237H1 => ((MAT135H1 & MAT136H1) | MAT137Y1 | MAT157Y1) & STA237H1
60% or higher in CSC148H1/ 60% or higher in CSC111H1 => CSC148H1 | CSC111H1
MAT223H1 (70%)/MAT240H1 => MAT223H1 | MAT240H1
MAT133Y1 (63%)/(MAT135H1 (60%), MAT136H1 (60%)) => MAT133Y1 | (MAT135H1 & MAT136H1)
[CSCA08H3 or CSCA20H3] and [MATA30H3 or MATA31H3] => (CSCA08H3 | CSCA20H3) & (MATA30H3 | MATA31H3)
CSC263H1/ CSC265H1/ equivalent, STA247H1 => (CSC263H1 | CSC265H1) & STA247H1
CSC148 and MAT137Y => CSC148H1 & MAT137Y1
Contracts (LAWS1075/JURD7175) or Crime and Process (LAWS1021) => LAWS1075 | JURD7175 | LAWS1021
"""
LISTS = """
CHEM 40C, 40CH, or 41C and CHEM 114A => (CHEM 40C | CHEM 40CH | CHEM 41C) & CHEM 114A
CSE 12 and CSE 100 or CSE 100R and CSE 105 => CSE 12 & (CSE 100 | CSE 100R) & CSE 105
CAT 2 and 3 or DOC 2 and 3 => (CAT 2 & CAT 3) | (DOC 2 & DOC 3)
BIO 101 and BIO 102 OR BIO 103 => (BIO 101 & BIO 102) | BIO 103
BIO 101 or BIO 102 AND BIO 103 or BIO 104 => (BIO 101 | BIO 102) & (BIO 103 | BIO 104)
BIO 101, BIO 102, or consent of instructor => BIO 101 & BIO 102
BIO 101, BIO 102, junior or senior standing => BIO 101 & BIO 102
BIO 101 and BIO 102, both with a minimum grade of C-, or BIO 103 => (BIO 101 & BIO 102) | BIO 103
LING 1A with a grade of C or better, or equivalent and LING 1B => LING 1A & LING 1B
CMPT 225, (MACM 101 or (ENSC 251 and ENSC 252)) and MATH 151, all with a minimum grade of C- => CMPT 225 & (MACM 101 | (ENSC 251 & ENSC 252)) & MATH 151
MATH 152; or MATH 155 or 158 with a grade of at least B => MATH 152 | MATH 155 | MATH 158
MATH 152 with a minimum grade of C-; or MATH 155 or MATH 158, with a grade of at least B. => MATH 152 | MATH 155 | MATH 158
CHEM 121 with a grade of A or B, and CHEM 122 => CHEM 121 & CHEM 122
CHEM 121 (B or better) or CHEM 120 => CHEM 121 | CHEM 120
(CS 136 or 146), MATH 135; Computer Science students only => (CS 136 | CS 146) & MATH 135
6.100A and (18.06 or 18.C06) => 6.100A & (18.06 | 18.C06)
18.02 or permission of instructor => 18.02
15-122 Min. grade C and (21-127 or 15-151) => 15-122 & (21-127 | 15-151)
Undergraduate level CS 1331 Minimum Grade of C or Undergraduate level CS 1371 Minimum Grade of C => CS 1331 | CS 1371
CS 2110 [Min Grade: C] or CS 2112 [Min Grade: C] => CS 2110 | CS 2112
Students MUST have passed: Logic (INFR08025) AND Calculus and its Applications (MATH08058) => INFR08025 & MATH08058
Before taking this module you must pass COM1001 or take COM1003 => COM1001 | COM1003
To enrol in this course you must have completed COMP1100 or COMP1130 => COMP1100 | COMP1130
Students who have passed BIO 101 or BIO 102 => BIO 101 | BIO 102
Open only to students who have completed BIO 101 => BIO 101
Students may not enroll without BIO 101 => BIO 101
"""
LABELS_AND_ASIDES = """
Prereq: GEOG 101. Antireq: BIO 110 => GEOG 101
Prerequisite: CHEM1811 Exclusion: CHEM1021 or CHEM1041 => CHEM1811
EXCLUSION: BIO110. A prerequisite of GEOG101 is required. => GEOG101
Co-requisite: CEIC3006Pre-requisite: CEIC2007 and CEIC3001 => CEIC2007 & CEIC3001
Prerequiste: BIO 101; Corequsite: BIO 102; Exlcusion: BIO 103; Reccomended: BIO 104 => BIO 101
BIO 101. Recommended preparation: BIO 102; BIO 103 => BIO 101
BIO 101 Assumed knowledge: BIO 102 => BIO 101
Prerequisite or corequisite: BIO 101 => BIO 101*
BIO 101 or Corequisite: BIO 102 => BIO 101 | BIO 102*
BIO 101 and BIO 102. BIO 102 may be taken concurrently. => BIO 101 & BIO 102*
BIO 101 or BIO 102. BIO 102 must have been taken in the last five years. => BIO 101 | BIO 102
If enrolled in a Bachelor Degree THEN( must have passed GE2101/ST2202 at a grade of at least D)AND( must have passed GE2303) => (GE2101 | ST2202) & GE2303
If undertaking a degree THEN must have completed 2 of CS1010/CS1020/CS1030 at a grade of at least D => 2 of CS1010, CS1020, CS1030
If undertaking a degree THEN (must have completed all of CS1010/CS1020 OR must have completed 1 of CS2030/CS2040) => (CS1010 & CS1020) | CS2030 | CS2040
If an undergraduate then CS1010. If a graduate then CS5010. => CS1010 | CS5010
MATH 151 and CMPT 225. MATH 154 or 157 with a grade of B+ may be substituted for MATH 151. => (MATH 151 | MATH 154 | MATH 157) & CMPT 225
PHYS 120 (PHYS 101 may be used in place of PHYS 120) and MATH 151 => (PHYS 120 | PHYS 101) & MATH 151
PHYS 120; PHYS 120 may be replaced by PHYS 101 => PHYS 120 | PHYS 101
MATH 180A. Students completing ECON 120A instead of MATH 180A must obtain consent. => MATH 180A
MATH 203B. Students who have not taken MATH 203A may enroll with consent. => MATH 203B
PH 140. Renumbered from FMPH 151. => PH 140
BIO 101. BIO 102 is strongly recommended. => BIO 101
BIO 101. One of BIO 102, BIO 103, BIO 104 is recommended. => BIO 101
BIO 101; some genetics is helpful (e.g., BIO 102, BIO 103, or BIO 104) => BIO 101
BIO 101 and six credits of biology beyond BIO 111 => BIO 101
BIO 101. Students with credit for BIO 102 may not take this course for further credit. => BIO 101
BIO 101 and must not have completed BIO 102, 103 or 104 => BIO 101
BIO 101, not open to students with credit in BIO 102 => BIO 101
BIO 101 (not open to students who have taken BIO 102) and BIO 103 => BIO 101 & BIO 103
BIO 101 and excludes BIO 102. => BIO 101
BIO 101. Students may receive credit for only one of BIO 102 and BIO 103. => BIO 101
BIO 101. This course is identical to BIO 102 and students may not take both for credit. => BIO 101
BIO 101. Equivalent: BIO 102 => BIO 101
BIO 101. It is expected that students go on to BIO 102. => BIO 101
BIO 101. In addition, students must have completed BIO 102. => BIO 101 & BIO 102
BIO 101. A grade of C or better in BIO 102. => BIO 101 & BIO 102
"""
CHINESE = """
先修课程：MA101、MA102；互斥课程：MA103 => MA101 & MA102
MA101或MA102，且CS101 => (MA101 | MA102) & CS101
MA101、MA102二选一；同修课程：CS101 => MA101 | MA102
MA101和MA102中至少一门 => MA101 | MA102
下列课程之一：MA101、MA102 => MA101 | MA102
高等数学（MA101）或数学分析（MA102），线性代数（MA103） => (MA101 | MA102) & MA103
须先修MA101。已修读MA102者不得选修本课程。 => MA101
MA101。MA102可替代MA101。 => MA101 | MA102
30240184 数据结构 或 30240233 程序设计 => 30240184 | 30240233
"""
CELLS = BORROWED_SUBJECTS + SEQUENCES + OPTIONS + SLASHES + LISTS + LABELS_AND_ASIDES + CHINESE


@pytest.mark.parametrize("line", [line for line in CELLS.splitlines() if line])
def test_a_cell_is_read_as_an_adviser_would(catalogue, line):
    text, logic = line.replace("¶", "\n").split(" => ")
    courses = dict.fromkeys(filter(None, re.split(r"^2 of |[()*]| [&|] |, ", logic)), "")
    read = read_prerequisites(catalogue({**courses, "goal": text})).requirement("goal")
    assert str(read).replace(" (may be concurrent)", "*").replace(" and ", " & ").replace(" or ", " | ") == logic
