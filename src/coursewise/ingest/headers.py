"""The names that people give to columns, and the field that each name stands for."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Literal

from coursewise.errors import InputError

Kind = Literal[
    "courses",
    "enrolments",
    "validation",
    "triples",
    "programmes",
    "learner_programmes",
    "learner_aliases",
    "course_aliases",
]
ALIAS_TABLES: tuple[Kind, ...] = ("learner_aliases", "course_aliases")

# Each field's names, the likeliest first. Two columns with names between the same bars are rivals: for an id that is
# an error, and otherwise the likelier wins.
_LEARNER = """learner_id user_id student_id student_number student_no member_id employee_id employee_number person_id
    participant_id trainee_id uid 学号 學號 用户id 用户编号 学生id 学生编号 学员id 学员编号 学习者id 工号
    | learner user student username login 用户 用户名 学员 | employee_no personnel_number"""
_COURSE = "course_id item_id 课程id 课程编号 课程号 課程編號"
_CODE = "code course_code course_number course_no short_name module_code 课程代码 课程编码 课号"
_TITLE = """title course_title course_name long_name full_name item_name display_name 课程名称 课程名 課程名稱
    training_title training_name"""
_REFERENCE = f"{_COURSE} | {_CODE} module_id training_id | course item 课程 | class_id content_id | {_TITLE}"
_LABEL = "label clicked 标签"
_PROGRAMME = """programme program programme_name program_name programme_id program_id programme_code program_code degree
    major certificate job_role role 专业 培养方案 项目 岗位"""

ATTRIBUTES = {
    "teacher": "teacher teachers instructor instructors lecturer lecturers professor tutor trainer teacher_name "
    "instructor_name taught_by 教师 老师 讲师 授课教师 任课教师 主讲教师",
    "school": "school schools university institution provider organization organisation org offered_by "
    "学校 院校 开课学校 机构",
    "category": "category categories course_category subject subjects subject_area discipline 类别 分类 课程类别 "
    "课程分类 学科",
    "concepts": "concepts concept skills tags keywords topics 概念 知识点 关键词 标签",
    "level": "level course_level difficulty difficulty_level 难度 级别 层次",
    "language": "language languages lang 语言 授课语言",
    "image": "image image_url course_image course_image_url thumbnail thumbnail_url cover_image cover_url 封面 图片",
}
_NAMES: dict[Kind, dict[str, str]] = {
    "courses": {
        "course_id": f"{_COURSE} | id 编号 | {_CODE} module_id training_id | course item 课程 | class_id content_id "
        f"| {_TITLE}",
        "title": f"{_TITLE} name 名称 标题 course 课程",
        "code": _CODE,
        "description": "description course_description long_description summary about overview abstract desc "
        "short_description introduction intro 课程简介 课程介绍 课程描述 简介 描述 介绍",
        "objectives": "objectives objective learning_objectives outcomes learning_outcomes goals what_you_will_learn "
        "课程目标 教学目标 学习目标",
        "prerequisites": "prerequisites prerequisite prereqs prereq requires 先修课程 先修课 "
        "先修要求 预备知识 前置课程",
        "corequisites": "corequisites corequisite coreqs coreq concurrent_requisites 同修课程 同修课 同修要求 并修课程",
        "exclusions": "exclusions exclusion antirequisites antirequisite antireqs antireq preclusions preclusion "
        "prohibitions prohibition incompatible incompatible_with incompatibility incompatibilities excluded_courses "
        "mutually_exclusive mutually_exclusive_with non_allowed_subjects credit_exclusions 互斥课程 互斥课 排斥课程",
        "same_as": "same_as equivalent equivalents equivalent_to cross_listed_as 等同课程 等价课程",
        "translations": "translations",
        "url": "url course_url link course_link 链接 网址 课程链接",
        "hidden": "hidden is_hidden archived is_archived retired is_retired deleted is_deleted private is_private "
        "draft is_draft disabled is_disabled inactive invitation_only staff_only is_internal unlisted "
        "unpublished is_removed is_del del_flag delete_flag 隐藏 是否隐藏 是否删除 已删除",
        "visible": "visible is_visible published is_published active is_active is_public enabled is_enabled "
        "is_listed 可见 是否可见 是否公开 是否发布",
        "deleted_at": "deleted_at deleted_on date_deleted archived_at retired_at 删除时间",
        "status": "status course_status workflow_state publication_status publish_status 状态 课程状态 发布状态",
        "visibility": "visibility course_visibility catalog_visibility catalogue_visibility 可见性",
        "available_until": "available_until end_date ends_at expires_at expiry_date 结束日期 结束时间 截止日期",
        **ATTRIBUTES,
    },
    "enrolments": {
        "learner_id": _LEARNER,
        "course_id": _REFERENCE,
        "title": _TITLE,
        "timestamp": "timestamp enrolled_at enrolled_on enrolment_date enrollment_date enrolment_time enrollment_time "
        "enrol_date enroll_date enrol_time enroll_time date_enrolled enrolled_date registered_at registration_date "
        "event_time datetime date time started_at start_date created_at created time_created ts 选课时间 选课日期 "
        "报名时间 报名日期 时间 日期 assigned_date date_assigned assigned_on",
        "term": "term semester academic_term term_name term_code quarter 学年学期 学期 开课学期",
        "year": "academic_year year 学年",
        "position": "position order sequence seq step 顺序",
        "status": "status enrolment_status enrollment_status completion_status course_status state outcome 状态 "
        "选课状态 学习状态 修读状态 training_status transcript_status learning_status",
        "event": "event event_type action verb 事件 行为",
        "grade": "grade final_grade letter_grade result final_result mark 成绩 总评成绩 最终成绩 总成绩 分数",
        "completed": "completed is_completed complete passed finished certified 是否完成 已完成 是否通过",
        "completed_at": "completed_at completed_on completion_date date_completed completed_date time_completed "
        "完成时间 完成日期",
        "state_at": "state_at status_changed_at status_date 状态时间",
        "rating": "rating stars user_rating 评分",
        "label": _LABEL,
        "deleted": "deleted is_deleted 是否删除 已删除",
        "role": "role user_role course_role 角色",
    },
    "validation": {"learner_id": _LEARNER, "course_id": _REFERENCE, "label": _LABEL},
    "triples": {
        "head": "head head_id subject source from h 头实体",
        "relation": "relation relation_id predicate relationship rel r 关系",
        "tail": "tail tail_id object target to t 尾实体",
    },
    "programmes": {
        "programme": _PROGRAMME,
        "requirement": "requirement requirement_name block group section 要求 模块 课程模块 课程组",
        "need": "need needs needed required rule 需要 修读要求 要求学分",
        "courses": "courses course_list entries course course_id course_code 课程 课程列表",
    },
    "learner_programmes": {
        "learner_id": _LEARNER,
        "programme": _PROGRAMME,
        "due": "due due_date due_at due_by deadline complete_by 截止日期 期限 完成期限",
    },
    "learner_aliases": {
        "learner_id": f"learner_id | {_LEARNER}",
        "platform_id": "platform_id moodle_id canvas_user_id 平台id",
        "username": "username login login_id 用户名",
        "sis_id": "sis_id sis_user_id idnumber sourced_id student_number 学号",
        "external_id": "external_id external_user_id uuid lti_id lti_user_id",
        "email": "email email_address mbox mbox_sha1sum 邮箱",
        "alias": "alias other_id 别名",
    },
    "course_aliases": {
        "course_id": f"course_id | {_REFERENCE}",
        "platform_id": "platform_id moodle_id canvas_course_id 平台id",
        "code": _CODE,
        "sis_id": "sis_id sis_course_id idnumber sourced_id",
        "external_id": "external_id uuid lti_id lti_context_id",
        "url": "url course_url activity_id iri 链接 网址",
        "alias": "alias other_id 别名",
    },
}
DATA_2_PREFIX = re.compile(r"^(key|value)\.", re.IGNORECASE)  # Canvas Data 2 writes `key.id` and `value.name`
IDS = ("learner_id", "course_id")


def snake_case(header: str) -> str:
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).casefold()).strip("_")


def key_of(header: str) -> str:
    """`Student ID`, `student_id` and `studentId` have one key."""
    return snake_case(header).replace("_", "")


def _keys(names: str) -> list[str]:
    return [name.replace("_", "") for name in names.split()]


FIELDS = {
    kind: {field: [_keys(rivals) for rivals in names.split("|")] for field, names in fields.items()}
    for kind, fields in _NAMES.items()
}
ID_KEYS = frozenset(key for field in IDS for key in FIELDS["enrolments"][field][0])
_KNOWN_KEYS = frozenset(
    key for fields in FIELDS.values() for tiers in fields.values() for keys in tiers for key in keys
)


def header_likeness(cells: Sequence[str | None], chosen: frozenset[str]) -> tuple[int, bool, int]:
    """Sorts a table's header above the titles before it, and no lower than its data. `chosen` are the user's keys."""
    filled = {at: key_of(DATA_2_PREFIX.sub("", cell[:100])) for at, cell in enumerate(cells) if cell and cell.strip()}
    keys = set(filled.values())
    return len(keys & (ID_KEYS | chosen)), not keys.isdisjoint(_KNOWN_KEYS), max(filled, default=-1)


def match_headers(name: str, headers: Sequence[str], kind: Kind, chosen: Mapping[str, str]) -> dict[str, int]:
    """The column of each field that the table has. `chosen` is the user's header for a field; "" leaves it out."""
    keys = [key_of(header) for header in headers]
    found = {field: keys.index(key_of(header)) for field, header in chosen.items() if header and key_of(header) in keys}
    for field, tiers in FIELDS[kind].items():
        if field in found or chosen.get(field) == "":
            continue
        for names in tiers:
            rivals = [at for key in names for at, own in enumerate(keys) if own == key and at not in found.values()]
            if len(rivals) > 1 and field in IDS:
                raise InputError(
                    f"{name}: the columns {' and '.join(repr(headers[at]) for at in rivals)} could each be the "
                    f"{field}. Choose one, as in --column {field}={headers[rivals[0]]!r}."
                )
            if rivals:
                found[field] = rivals[0]
                break
    return found
