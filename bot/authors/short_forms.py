"""Given names and the short forms under which their bearers also publish."""

_TABLE = """
    abby abigail; al alan albert alfred; alex alexander alexandra alexandre alexandros alexei alexey
    alejandro alessandro aleksandr aleksander; andy andrew andreas; art arthur; becky rebecca;
    ben benjamin benedict benedikt; bernie bernard; beth elizabeth; bill william; bob robert;
    brad bradley; cathy catherine; charlie charles; chris christopher christoph christophe christian
    christina christine christos; chuck charles; dan daniel; danny daniel; dave david; deb deborah;
    dick richard; dima dmitri dmitry dmitriy; don donald; doug douglas; drew andrew;
    ed edward edwin edmund; fred frederick frederic; gabe gabriel; geoff geoffrey; greg gregory;
    hank henry; jack john; jake jacob; jeff jeffrey; jen jennifer; jenny jennifer; jerry gerald;
    jess jessica; jim james; jimmy james; joe joseph; joey joseph; jon jonathan; josh joshua;
    kate katherine kathryn catherine; kathy katherine kathleen; katie katherine kathryn;
    katya ekaterina; ken kenneth; kostas konstantinos; larry lawrence; len leonard;
    leo leonard leonardo leonid; liz elizabeth; maggie margaret; manos emmanouil; matt matthew;
    max maximilian maxim maxwell maxime; meg margaret megan; mike michael; misha mikhail;
    mitch mitchell; nate nathan nathaniel; nick nicholas nicolas; nico nicolas; nikos nikolaos;
    pam pamela; pat patrick patricia; pete peter; phil philip phillip philipp; ray raymond;
    rich richard; rick richard; rob robert; ron ronald; russ russell ruslan; sam samuel samantha;
    sasha alexander alexandra aleksandr; seb sebastian sebastien; stan stanley stanislav;
    steve steven stephen; stu stuart; sue susan; ted edward theodore; theo theodore; tim timothy;
    tom thomas; tommy thomas; tony anthony antonio; vicky victoria; vince vincent;
    vlad vladimir vladislav; will william; zach zachary; zack zachary; md mohammad muhammad mohammed
"""
_FULL_FORMS = {short: tuple(full) for short, *full in map(str.split, _TABLE.split(";"))}


def full_forms(given: str) -> tuple[str, ...]:
    return _FULL_FORMS.get(given, ())
