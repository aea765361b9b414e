"""The metrics from their definitions, on lists of sets. Each gives recall's two counts."""

from itertools import combinations, permutations


def muc(key, response):
    def parts(k):
        return sum(bool(k & r) for r in response) + len(k.difference(*response))

    return sum(len(k) - parts(k) for k in key), sum(len(k) - 1 for k in key)


def b_cubed(key, response):
    found = sum(len(k & r) / len(k) for k in key for m in k for r in response if m in r)
    return found, sum(map(len, key))


def _best(key, response, similarity):
    few, many = sorted((key, response), key=len)
    return max(sum(map(similarity, few, chosen)) for chosen in permutations(many, len(few)))


def ceaf_e(key, response):
    return _best(key, response, lambda k, r: 2 * len(k & r) / (len(k) + len(r))), len(key)


def ceaf_m(key, response):
    return _best(key, response, lambda k, r: len(k & r)), sum(map(len, key))


def _links(clusters):
    return {pair for cluster in clusters for pair in combinations(sorted(cluster), 2)}


def lea(key, response):
    def resolved(k):
        return (
            k in response if len(k) == 1 else len(_links([k]) & _links(response)) / len(_links([k]))
        )

    return sum(len(k) * resolved(k) for k in key), sum(map(len, key))


def mentions(key, response):
    return len(set().union(*key) & set().union(*response)), sum(map(len, key))


def coreference_links(key, response):
    return len(_links(key) & _links(response)), len(_links(key))


def non_coreference_links(key, response):
    wanted, found = (_links([set().union(*side)]) - _links(side) for side in (key, response))
    return len(wanted & found), len(wanted)
