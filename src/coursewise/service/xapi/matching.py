"""Finds each statement's learner and course in the export. One that matches nothing is tried again later."""

import asyncio
import hashlib
import json
import logging
import time
from functools import cache
from urllib.parse import unquote

from coursewise.data.aliases import OWN, Match
from coursewise.model import Model
from coursewise.record.journal.statements import MATCHED, StoredStatement, retry_unmatched
from coursewise.service.api.write import with_export_state
from coursewise.service.config import Config
from coursewise.service.live import WATCH_SECONDS, Live
from coursewise.service.xapi.meaning import Report, site_of_course
from coursewise.service.xapi.sites import ACTOR_SITE, OwnSites
from coursewise.service.xapi.statements import Statement

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 3600  # when neither the model nor the journal's courses and erasures have changed
_PAUSE_SECONDS = 30  # after a failure


class Matcher:
    """For one batch, in which it looks for each learner and course once.

    The service's options apply here and are not stored, so a change to them also matches the statements that wait.
    """

    def __init__(self, model: Model, config: Config) -> None:
        self._model, self._config, self._sites = model, config, OwnSites(config)
        self._learner, self._course = cache(self._find_learner), cache(self._find_course)

    def match_new(self, statement_id: str, statement: Statement, report: Report) -> StoredStatement | None:
        """None if its object is neither called a course nor found to be one."""
        now, course = time.time(), json.dumps(report.course | {ACTOR_SITE: report.actor_site})
        if not report.is_course and self._course(course).problem == "unknown":
            return None
        actor = ":".join(report.actor)
        said = f"{report.kind} {actor} {report.actor_site} {report.course['url']}"
        fingerprint = hashlib.sha256(said.encode()).hexdigest()[:32]
        happened = statement.happened(now)
        row = StoredStatement(statement_id, actor, course, report.kind, happened, now, fingerprint, "unknown_learner")
        if (row := self.match_stored(row)).status != MATCHED:
            return row
        return row._replace(seen=with_export_state(row.event(), self._model).seen or "")

    def match_stored(self, row: StoredStatement) -> StoredStatement:
        """With the export's id for the learner, and then for the course, as far as they are found."""
        learner = self._learner(*(row.actor() or (OWN, row.learner_id)))
        if row.actor() and not self._sites.admits("learners", json.loads(row.course)[ACTOR_SITE], bool(learner.id)):
            return row._replace(status="foreign_learner")
        if learner.id is None:
            return row._replace(status=f"{learner.problem}_learner")
        course = self._course(row.course)
        if course.id is None:
            return row._replace(learner_id=learner.id, status=f"{course.problem}_course")
        return row._replace(learner_id=learner.id, course=course.id, status=MATCHED)

    def _find_learner(self, kind: str, value: str) -> Match:
        chosen = None if kind in (OWN, "email") else self._config.xapi_actor
        match = self._model.find_learner(**{chosen or kind: value})
        # Moodle may be set to send usernames, and those are often student numbers.
        if kind == "platform_id" and not chosen and match.id:
            return Match.among({match.id} | self._model.record.export.aliases()[0].owners("username", value))
        return match

    def _find_course(self, sent: str) -> Match:
        ids = {kind: id_ for kind, id_ in json.loads(sent).items() if kind != ACTOR_SITE}
        before, blank, after = unquote(self._config.course_url).partition("{course_id}")
        if blank and ids["url"].startswith(before) and ids["url"].endswith(after):
            return self._model.find_course(**ids, id=ids["url"].removeprefix(before).removesuffix(after))
        match, listed = self._model.find_course(**ids), self._model.find_course(url=ids["url"])
        return match if self._sites.admits("courses", site_of_course(ids), bool(match.id)) else listed


async def keep_matching(live: Live) -> None:
    """Try the unmatched statements whenever a new export or course may have come, until cancelled."""
    tried: object = None
    while True:
        await asyncio.sleep(WATCH_SECONDS)
        snapshot = live.snapshot
        occasion = snapshot.info.name, snapshot.changes.revision, time.time() // _RETRY_SECONDS
        if occasion == tried or not live.database_up or live.journal.failing:
            continue
        started = time.monotonic()
        try:
            await asyncio.to_thread(retry_unmatched, live.journal, Matcher(snapshot.model, live.config).match_stored)
        except Exception as error:  # its text may name a learner
            logger.warning("The unmatched xAPI statements will be tried again (%s).", type(error).__name__)
            await asyncio.sleep(_PAUSE_SECONDS)
        else:
            tried = occasion
            # However many wait and however often courses change, requests keep most of the worker's time.
            await asyncio.sleep(3 * (time.monotonic() - started))
